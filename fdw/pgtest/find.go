// Package pgtest runs throwaway PostgreSQL servers for tests and benchmarks.
// They listen on loopback only, and on Linux die with the process that started them.
// It is not offered as API.
package pgtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// AnyVersion asks for version 16, or else for the first installation found.
const AnyVersion = 0

// ErrNotInstalled means that no installation has the wanted version.
var ErrNotInstalled = errors.New("PostgreSQL is not installed")

// Installation is one set of PostgreSQL programs.
type Installation struct {
	Bin   string // the folder that holds them
	Major int
}

// Find looks for a major version in $TRIBUTARY_PG_PREFIX/*/bin, on the PATH, where
// pg_config points, and where package managers put it, in that order.
func Find(major int) (Installation, error) {
	if major == AnyVersion {
		if usual, err := Find(16); err == nil {
			return usual, nil
		}
	}
	for _, bin := range candidates() {
		banner, err := exec.Command(filepath.Join(bin, "postgres"), "--version").Output()
		if err != nil {
			continue
		}
		found := Installation{Bin: bin}
		if _, err := fmt.Sscanf(string(banner), "postgres (PostgreSQL) %d", &found.Major); err == nil && (major == AnyVersion || major == found.Major) {
			return found, nil
		}
	}
	wanted := "any version"
	if major != AnyVersion {
		wanted = fmt.Sprint("version ", major)
	}
	return Installation{}, fmt.Errorf("%w (%s): put it on the PATH, or set TRIBUTARY_PG_PREFIX to a folder that holds <version>/bin",
		ErrNotInstalled, wanted)
}

func candidates() (bins []string) {
	glob := func(patterns ...string) {
		for _, pattern := range patterns {
			matches, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
			bins = append(bins, matches...)
		}
	}
	if prefix := os.Getenv("TRIBUTARY_PG_PREFIX"); prefix != "" {
		glob(filepath.Join(prefix, "*", "bin"))
	}
	if path, err := exec.LookPath("postgres"); err == nil {
		// The other programs are beside the real file, not beside a link to it.
		if path, err = filepath.EvalSymlinks(path); err == nil {
			bins = append(bins, filepath.Dir(path))
		}
	}
	if bin, err := exec.Command("pg_config", "--bindir").Output(); err == nil {
		bins = append(bins, strings.TrimSpace(string(bin)))
	}
	glob("/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin",
		"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", "/usr/local/pgsql/bin")
	return bins
}

// Newest is the version to ask for where a recent one is better: 18 if that is installed, or else any.
func Newest() int { return ifInstalled(18) }

// Oldest is the earliest version that can be a shard, 13, if that is installed, or else any.
func Oldest() int { return ifInstalled(13) }

func ifInstalled(major int) int {
	if _, err := Find(major); err != nil {
		return AnyVersion
	}
	return major
}
