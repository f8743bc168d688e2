import threading

from scclust.maths.threads import BLAS, in_threads


def threads_of_blas():
    return {library["num_threads"] for library in BLAS.info()}


def test_pieces_run_side_by_side_in_order_and_leave_the_threads_as_they_were():
    both_started = threading.Barrier(2, timeout=30)

    def piece(number):
        both_started.wait()
        return number, threads_of_blas()

    with BLAS.limit(limits=2):
        assert list(in_threads(piece, range(4))) == [(number, {1}) for number in range(4)]
        assert threads_of_blas() == {2}
