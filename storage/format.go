package storage

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Format is the number of the stored format that this build reads and writes.
// The data directories in testdata/format hold every build to it.
const Format = 1

// formatFile has a directory's format number. It is outside Pebble, which rewrites
// files as it opens them, and whose own format may be what has changed.
const (
	formatFile    = "FORMAT"
	newFormatFile = formatFile + ".new"
)

// IsNew reports whether a data directory has yet to be made. Opening it reports any other failure.
func IsNew(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, formatFile))
	return errors.Is(err, os.ErrNotExist)
}

// checkFormat refuses a directory of another format without writing to it, and marks a new one as ours.
func checkFormat(fs vfs.FS, dir string) error {
	f, err := fs.Open(fs.PathJoin(dir, formatFile))
	if errors.Is(err, os.ErrNotExist) {
		if err := checkUnused(fs, dir); err != nil {
			return err
		}
		return writeFormat(fs, dir)
	} else if err != nil {
		return err
	}
	text, err := io.ReadAll(f)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	switch found, err := strconv.Atoi(strings.TrimSpace(string(text))); {
	case err != nil:
		return fmt.Errorf("data directory %s has no format number in its file %s", dir, formatFile)
	case found != Format:
		return fmt.Errorf("data directory %s has format %d, and this build reads format %d", dir, found, Format)
	}
	return nil
}

// checkUnused refuses to make a store among other files: Pebble would delete those that are named like its own.
func checkUnused(fs vfs.FS, dir string) error {
	names, err := fs.List(dir)
	slices.Sort(names)
	for _, name := range names {
		prepared := slices.Contains([]string{".conf", ".crt", ".key", ".pem"}, filepath.Ext(name))
		if !prepared && name[0] != '.' && name != "lost+found" && name != newFormatFile {
			return fmt.Errorf("directory %s is not a data directory, and is not empty: it has %q, and no file %s", dir, name, formatFile)
		}
	}
	return err
}

// writeFormat renames the file into place, so that a crash cannot leave it empty.
func writeFormat(fs vfs.FS, dir string) error {
	scratch := fs.PathJoin(dir, newFormatFile)
	f, err := fs.Create(scratch, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, Format)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := fs.Rename(scratch, fs.PathJoin(dir, formatFile)); err != nil {
		return err
	}
	return syncDir(fs, dir)
}
