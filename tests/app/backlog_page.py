"""A page on which each click sends two updates: one that finds the socket busy, and one that
follows it by one more turn of the event loop than last time."""

import asyncio
import itertools
from functools import partial

import panel as pn

from wdro_explorer.app.widgets.control import button
from wdro_explorer.app.widgets.readout import Readout
from wdro_explorer.app.worker import scheduler

session, schedule, clicks = pn.state.curdoc.session_context, scheduler(), itertools.count()
loop = session.server_context.application_context.io_loop.asyncio_loop
sentence = Readout(look="sentence")


def show(text):
    with pn.io.hold():
        sentence.show(text)


def show_while_busy():
    asyncio.set_event_loop(loop)  # the lock needs one, and from Bokeh 3.10 this runs on a thread
    (connection,) = session.session._subscribed_connections
    connection._socket.write_lock.acquire()
    show("working")
    connection._socket.write_lock.release()


def after_turns(turns, callback):
    if turns:
        loop.call_soon(after_turns, turns - 1, callback)
    else:
        schedule(callback)


def send_two():
    turns = next(clicks)
    schedule(show_while_busy)
    after_turns(turns, partial(show, f"result {turns}"))


send = button("Send", "", lambda: loop.call_soon_threadsafe(loop.call_later, 0.05, send_two))
pn.Column(send, sentence).servable(location=False)
