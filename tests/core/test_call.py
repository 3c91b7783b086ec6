"""Work that is shared among threads."""

import time

from unlimited_ocr.call import Call, in_order


def test_the_deadline_holds_however_quick_each_item_is():
    def work(item, call):
        call.sleep(0.005)
        return item

    done = list(in_order(work, range(2000), 2, Call(), until=time.monotonic()))
    assert done == list(range(len(done)))
    assert 1 <= len(done) < 2000
