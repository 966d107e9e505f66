from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import ThreadpoolController

from ppu_core.models.parallel import hand_back, single_threaded_blas


def test_a_thread_that_lives_on_does_not_keep_others_from_limiting_blas():
    blas = ThreadpoolController().select(user_api="blas")

    def counts():
        return {library.num_threads for library in blas.lib_controllers}

    def set_to(count):
        limit = blas.limit(limits=count)
        hand_back(blas)
        return limit

    before = set_to(2)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(single_threaded_blas(counts)).result() == {1}
        assert single_threaded_blas(counts)() == {1}
        pool.submit(single_threaded_blas.__enter__).result()
        single_threaded_blas.__exit__()
        assert counts() == {2}
    before.restore_original_limits()
    hand_back(blas)
