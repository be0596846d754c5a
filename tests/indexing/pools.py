from concurrent.futures import ThreadPoolExecutor


class ThreadPool:
    """Runs the real tasks without the second that a worker process needs to start."""

    width = 2

    def __init__(self, jobs=2, gpus=()):
        self._threads = ThreadPoolExecutor(self.width)
        self.tasks = []

    def submit(self, task):
        self.tasks.append(task)
        return self._threads.submit(task)

    def close(self):
        self._threads.shutdown(cancel_futures=True)
