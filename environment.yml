# The whole project under conda, also read by Binder. Create it from the root of the checkout:
#   conda env create -f environment.yml
name: ensemblegaze
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11,<3.14
  - pip
  # The package
  - chardet >=7.4
  - fastcluster >=1.3
  - fonttools >=4.22
  - ftfy >=6.3
  - hmmlearn >=0.3.3
  - ipykernel >=6.29
  - ipython >=8
  - ipywidgets >=8.1
  - jinja2 >=3.1
  - joblib >=1.5
  - jupyter_client >=8
  - lazy-loader >=0.4
  - llvmlite >=0.44
  - matplotlib-base >=3.10
  - nbclient >=0.10
  - nbconvert >=7.16
  - nbformat >=5.10
  - networkx >=3.4
  - numba >=0.61
  - numpy >=2.1
  - py-opencv >=4.10
  - pandas >=3.0
  - papermill >=2.6
  - pillow >=11
  - platformdirs >=4
  - plotly >=6
  - pooch >=1.8
  - pyarrow >=18
  - pygments >=2.17
  - python-calamine >=0.3
  - scikit-learn >=1.6
  - scipy >=1.15
  - seaborn >=0.13
  - shapely >=2.1
  - threadpoolctl >=3.5
  - tqdm >=4.66
  - xlsxwriter >=3.2
  # JupyterLab and Dask
  - jupyterlab >=4
  - distributed
  # Detection on the CPU
  - pytorch-cpu
  - timm
  - transformers
  - ultralytics
  # Tests
  - beautifulsoup4
  - hypothesis
  - mypy
  - nbval
  - openpyxl
  - pytest
  - pytest-xdist
  - python-kaleido >=1
  - ruff
  - similaritymeasures
  - uv
  # This checkout, which brings math-core, and the libraries that the tests compare with
  - pip:
      - --editable .
      - dtaidistance
      - mne
      - multimatch-gaze
      - pingouin
      - pymovements
      - statsmodels
