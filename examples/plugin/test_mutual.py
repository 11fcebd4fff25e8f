import xarframe_mutual

from xarframe.testing import conformance_tests

test_conformance = conformance_tests(xarframe_mutual)
