"""A WebKit window with a lasting profile, which obeys one command a line on stdin."""

import json
import sys

import gi

gi.require_versions({"Gtk": "3.0", "WebKit2": "4.1"})
from gi.repository import GLib, Gtk, WebKit2  # noqa: E402

storage = WebKit2.WebsiteDataManager(
    base_data_directory=sys.argv[1], base_cache_directory=sys.argv[1]
)
context = WebKit2.WebContext.new_with_website_data_manager(storage)
view = WebKit2.WebView.new_with_context(context)
window = Gtk.OffscreenWindow(default_width=1300, default_height=820)
window.add(view)
window.show_all()


def reply(result=None, error=None):
    print("reply", json.dumps([error, result]), flush=True)


def on_load(_view, event):
    if event == WebKit2.LoadEvent.FINISHED:
        reply()


def on_question(_view, dialog):
    """Agree to leave a page that has unsaved marks."""
    dialog.confirm_set_confirmed(True)
    return True


def on_value(_view, outcome):
    try:
        reply(view.evaluate_javascript_finish(outcome).to_string())
    except GLib.Error as error:
        reply(error=error.message)


def on_command(_source, _condition):
    line = sys.stdin.readline()
    if not line:
        window.destroy()
        GLib.timeout_add_seconds(1, Gtk.main_quit)  # It writes its storage meanwhile.
        return False
    name, argument = json.loads(line)
    if name == "open":
        view.load_uri(argument)
    elif name == "run":
        view.evaluate_javascript(argument, -1, None, None, None, on_value)
    else:
        window.get_pixbuf().savev(argument, "png", [], [])
        reply()
    return True


view.connect("load-changed", on_load)
view.connect("script-dialog", on_question)
GLib.timeout_add_seconds(300, Gtk.main_quit)  # So that no test waits for ever.
GLib.io_add_watch(
    sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, on_command
)
Gtk.main()
