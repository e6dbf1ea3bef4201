from . import cluster as cluster
from . import features as features
from . import hmm as hmm
from . import images as images
from . import plots as plots
from . import report as report
from . import trust as trust
from .api import biclusters as biclusters
from .api import consensus as consensus
from .api import subspaces as subspaces
from .cluster.agreement import agreement as agreement
from .errors import GazeError as GazeError
from .features.distances import scanpath_distances as scanpath_distances
from .features.matrix import feature_matrix as feature_matrix
from .features.matrix import feature_tensor as feature_tensor
from .images.properties import image_properties as image_properties
from .io.load import load as load
from .io.simulate import simulate as simulate
from .recipes import PAPER as PAPER
from .recipes import ROBUST as ROBUST
from .recipes import Recipe as Recipe
from .study import Study as Study
from .trust.audit import audit as audit
from .trust.methods import methods as methods
from .trust.verdict import verdict as verdict

__version__: str
