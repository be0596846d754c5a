from concurrent.futures import ThreadPoolExecutor


class ThreadPool:
    """Runs the real tasks without the second that a worker process needs to start."""

    width = 2

    def __init__(self, *_):
        self._threads = ThreadPoolExecutor(self.width)
        self.tasks = []

    def submit(self, task, runs_model=False):
        self.tasks.append(task)
        return self._threads.submit(task)

    def take_warning(self):
        return ""

    def close(self):
        self._threads.shutdown(cancel_futures=True)
