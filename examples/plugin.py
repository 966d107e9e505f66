"""Start the app with these three in its menus: ppu app --plugin examples/plugin.py"""

from sklearn.datasets import make_gaussian_quantiles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import ppu_core as ppu

ppu.register_classifier("lda", LinearDiscriminantAnalysis("lsqr"), label="Linear discriminant")
ppu.register_method("spread", lambda proba: proba.std(axis=0).max(axis=1), label="Member spread")
ppu.register_problem("rings", make_gaussian_quantiles, parameters={"n_classes": (2, 5)})
