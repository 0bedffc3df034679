package launch

import (
	"errors"
	"log/slog"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
)

// forgetPostgresEnvironment keeps the operator's PGPASSWORD and the like from
// being lent to whoever defines a foreign server.
func forgetPostgresEnvironment() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") {
			_ = os.Unsetenv(name) // cannot fail on Unix
		}
	}
}

// addThreadForLog makes up for the one that waits for the disk, which Go counts as running until it notices otherwise.
func addThreadForLog() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.SetDefaultGOMAXPROCS()
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	}
}

// profileCPU writes a profile to path, unless that is empty, until stop is called.
func profileCPU(path string) (stop func() error, err error) {
	if path == "" {
		return func() error { return nil }, nil
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		return file.Close()
	}, nil
}

func setLogFormat(format string) error {
	switch format {
	case "text":
	case "json":
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	default:
		return errors.New("expected text or json")
	}
	return nil
}
