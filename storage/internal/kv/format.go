package kv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Format is the number of the stored format that this build writes. It reads every one up to that.
// The data directories in testdata/format hold every build to it.
//
// Format 2 is format 1 a control file, and the keys that spare a start from reading every page's header.
const Format = 2

// formatFile has a directory's format number. It is outside Pebble, which rewrites
// files as it opens them, and whose own format may be what has changed.
const formatFile = "FORMAT"

// noFormat is that of a directory that has no store yet.
const noFormat = 0

// IsNew reports whether a data directory has yet to be made. Opening it reports any other failure.
func IsNew(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, formatFile))
	return errors.Is(err, os.ErrNotExist)
}

// readFormat refuses a directory that this build cannot open.
func (d directory) readFormat() (int, error) {
	text, err := d.read(formatFile)
	if errors.Is(err, os.ErrNotExist) {
		return noFormat, d.checkUnused()
	} else if err != nil {
		return 0, err
	}
	found, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return 0, fmt.Errorf("data directory %s has no format number in its file %s", d.path, formatFile)
	} else if found < 1 || found > Format {
		return 0, fmt.Errorf("data directory %s has format %d in its file %s, and this build reads formats 1 to %d", d.path, found, formatFile, Format)
	}
	return found, nil
}

// checkUnused refuses to make a store among other files: Pebble would delete those that are named like its own.
func (d directory) checkUnused() error {
	// A crash can leave these before the format is written.
	ours := []string{lockFile, controlFile, controlFile + scratchSuffix, formatFile + scratchSuffix}
	names, err := d.list()
	for _, name := range names {
		prepared := slices.Contains([]string{".conf", ".crt", ".key", ".pem"}, filepath.Ext(name))
		if !prepared && name[0] != '.' && name != "lost+found" && !slices.Contains(ours, name) {
			return fmt.Errorf("directory %s is not a data directory, and is not empty: it has %q, and no file %s", d.path, name, formatFile)
		}
	}
	return err
}

// writeFormat gives the directory this build's format, and the control file that comes with it. The number goes
// last: until then the directory is what it was, to this build and to older ones, and its control file means nothing.
func (d directory) writeFormat(list controlList) error {
	if err := d.replace(controlFile, list.encode()); err != nil {
		return err
	}
	return d.replace(formatFile, fmt.Appendln(nil, Format))
}
