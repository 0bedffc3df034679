package pgtest

import (
	"errors"
	"maps"
	"os"
	"testing"
)

// New starts a server that lasts as long as the test, with fsync off unless c says otherwise.
// Without PostgreSQL the test is skipped, except under CI, where a skip would go unnoticed.
func New(t testing.TB, c Config) *Server {
	t.Helper()
	settings := map[string]string{"fsync": "off"}
	maps.Copy(settings, c.Settings)
	s, err := Start(Config{Major: c.Major, Settings: settings})
	if errors.Is(err, ErrNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}
