import gc

import pytest

from supplylab.utils.gc_control import pause_gc, raise_gc_threshold


def test_pause_gc_enables_collection_only_after_outermost_block():
    with pause_gc():
        with pause_gc():
            pass
        assert not gc.isenabled()
    assert gc.isenabled()


def test_raise_gc_threshold_restores_thresholds_after_error():
    expected = gc.get_threshold()
    with pytest.raises(KeyError), raise_gc_threshold(123_456):
        assert gc.get_threshold()[0] == 123_456
        raise KeyError
    assert gc.get_threshold() == expected
