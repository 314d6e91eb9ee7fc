#!/bin/sh
# geckodriver asks Firefox to quit when one content process dies, which would end every task.
unset MOZ_CRASHREPORTER_SHUTDOWN
exec "$(command -v firefox-esr || command -v firefox)" "$@"
