package pgerr

import (
	"log/slog"
	"runtime/debug"
)

// Recovered logs a panic with its stack, and returns it as an error. It is for the deferred function that recovered it.
func Recovered(value any) error {
	slog.Error("internal error", "panic", value, "stack", string(debug.Stack()))
	return Internal("internal error: %v", value)
}

// Contain returns work's error, or else its panic as one. A panic on a goroutine without it ends the process.
func Contain(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = Recovered(value)
		}
	}()
	return work()
}
