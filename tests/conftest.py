import signal

# A shell starts background jobs with interrupts ignored, and the processes that the tests start
# and then interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
