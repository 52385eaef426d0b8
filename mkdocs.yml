# The manual's site, which Zensical builds: `make docs`.
site_name: lnlbench
site_description: A benchmark for learning with noisy labels, and a tool for your own badly labelled data.
docs_dir: build/pages

nav:
  - Overview: README.md
  - The manual: docs/README.md
  - For researchers:
      - Start here: docs/researcher.md
      - docs/running.md
      - docs/data.md
      - docs/methods.md
      - docs/tuning.md
      - docs/leaderboard.md
      - docs/diagnosing.md
      - docs/clusters.md
      - docs/results.md
  - For practitioners:
      - Start here: docs/practitioner.md
      - docs/own-data.md
      - docs/audit.md
      - docs/fit.md
      - docs/predict.md
  - For both:
      - docs/vectors.md
      - docs/posterior.md
      - docs/python.md
      - docs/glossary.md
  - Extending:
      - docs/tutorial.md
      - docs/contracts.md
      - docs/plugins.md
  - API reference:
      - docs/reference/lnlbench.md
      - docs/reference/toolkit.md
      - docs/reference/testing.md
  - Studies:
      - studies/posterior.md
      - studies/readings.md
      - studies/probe.md
      - perf/quality.md
      - perf/README.md
  - The project:
      - CHANGELOG.md
      - CONTRIBUTING.md
      - docs/architecture.md

theme:
  font: false  # The site loads nothing from other hosts.
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight, toc.follow]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
extra_css: [docs/style.css]

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [benchmark, registry]
          options:
            allow_inspection: false  # Reads the source, so torch is never imported.
            docstring_style: null
            filters: ["!^_"]
            group_by_category: false
            heading_level: 3
            line_length: 88
            members_order: source
            merge_init_into_class: true
            preload_modules: [lnlbench_registry]
            separate_signature: true
            show_if_no_docstring: true
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
