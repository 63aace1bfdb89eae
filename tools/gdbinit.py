"""gdb commands for Cutaway. Load them with `gdb -x tools/gdbinit.py`."""

import gdb


def in_c(expression):
    """Evaluates an expression as C, whatever the language of the selected frame."""
    language = gdb.parameter("language")
    gdb.execute("set language c", to_string=True)
    try:
        return gdb.parse_and_eval(expression)
    finally:
        gdb.execute(f"set language {language}", to_string=True)


def address_of(symbol):
    return int(in_c(f"(unsigned long) &{symbol}"))


def call(function, word):
    in_c(f"((void (*)(unsigned long)) {address_of(function)}UL)({word % 2**64}UL)")


class Job(gdb.Command):
    """Print the layout of a JavaScript value.
    Usage: job WORD, where WORD is a tagged word or the address of a heap object."""

    def invoke(self, argument, from_tty):
        call("cutaway_job", int(in_c(f"(unsigned long) ({argument})")))


class JavaScriptStack(gdb.Command):
    """Print the JavaScript stack.
    Usage: jst"""

    def invoke(self, argument, from_tty):
        linked = range(address_of("cutaway_builtins"), address_of("cutaway_builtins_end"))
        frame = gdb.newest_frame()
        while frame is not None:
            is_made_at_run_time = (frame.name() or "").startswith(("generated_code", "JS:"))
            if frame.pc() in linked or is_made_at_run_time:
                frame_pointer = "x29" if frame.architecture().name() == "aarch64" else "rbp"
                return call("cutaway_stack", int(frame.read_register(frame_pointer)))
            frame = frame.older()
        print("No JavaScript is running.")


Job("job", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
JavaScriptStack("jst", gdb.COMMAND_STACK)
