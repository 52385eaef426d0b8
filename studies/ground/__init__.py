"""The proving ground: the default model beside scikit-learn's regression and cleanlab, on many kinds of data."""
