import signal
import threading

import pytest

from mm_experiments.sampling import interruption_deferred


def test_a_second_signal_during_the_first_does_not_take_the_events_lock_again():
    class Interrupted(threading.Event):
        calls = 0

        def set(self):
            self.calls += 1
            if self.calls == 1:
                signal.raise_signal(signal.SIGINT)
            super().set()

    stop = Interrupted()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), interruption_deferred(stop):
            signal.raise_signal(signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, before)
    assert (stop.is_set(), stop.calls) == (True, 1)
