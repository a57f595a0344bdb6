import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from wdro_explorer import Progress
from wdro_explorer.app import turns
from wdro_explorer.app import worker as module


def drive(scenario):
    """On its own thread, because Playwright keeps an event loop running on the main one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, asyncio.wait_for(scenario(), 30)).result()


async def settled(worker):
    while worker.busy:
        await asyncio.sleep(0.001)


def test_changes_during_a_job_lead_to_one_more_on_the_last_value():
    async def scenario():
        value, shown, release = 0, [], threading.Event()
        worker = module.Worker(
            lambda: lambda _, seen=value: release.wait() and seen, shown.append, shown.append, print
        )
        for value in range(1, 61):  # noqa: B007 (the job reads it)
            worker.request()
        release.set()
        await settled(worker)
        return shown

    assert drive(scenario) == [1, 60]


def test_a_long_job_gives_way_and_a_failure_does_not_stop_the_next(monkeypatch):
    monkeypatch.setattr(module, "PATIENCE", 0.01)

    def endless(progress):
        while True:
            progress(Progress(0, 1))

    async def scenario():
        jobs, shown, failed = [lambda _: "done", lambda _: 1 / 0, endless], [], []
        worker = module.Worker(jobs.pop, shown.append, failed.append, lambda _: None)
        worker.request()
        worker.request()
        await settled(worker)
        worker.request()
        await settled(worker)
        return shown, [type(error) for error in failed]

    assert drive(scenario) == (["done"], [ZeroDivisionError])


def test_one_users_unending_job_does_not_hold_up_anothers():
    async def scenario():
        release, shown = threading.Event(), []
        slow = module.Worker(lambda: lambda _: release.wait(), shown.append, shown.append, print)
        quick = module.Worker(lambda: lambda _: "quick", shown.append, shown.append, print)
        slow.request()
        quick.request()
        await settled(quick)
        release.set()
        await settled(slow)
        return shown

    assert drive(scenario) == ["quick", True]


def test_a_long_job_that_says_nothing_is_still_reported(monkeypatch):
    monkeypatch.setattr(module, "PATIENCE", 0.01)

    async def scenario():
        reported, shown = threading.Event(), []
        worker = module.Worker(
            lambda: lambda _: reported.wait(20), shown.append, print, lambda _: reported.set()
        )
        worker.request()
        await settled(worker)
        return shown

    assert drive(scenario) == [True]


def test_a_paced_result_waits_without_keeping_anothers_turn(monkeypatch):
    monkeypatch.setattr(turns, "HEAD_START", 1e3)

    async def scenario():
        shown = []
        paced, quick = (
            module.Worker(lambda name=name: lambda _: name, shown.append, print, print)
            for name in ("paced", "quick")
        )
        paced.request()
        await settled(paced)
        paced.pace = 1e3
        paced.request()
        for _ in range(3):
            quick.request()
            await settled(quick)
        return shown, paced.busy

    assert drive(scenario) == (["paced", "quick", "quick", "quick"], True)
