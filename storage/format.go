package storage

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/vfs"
)

// Format is the number of the stored format that this build reads and writes.
// The data directories in testdata/format hold every build to it.
const Format = 1

// formatFile has a directory's format number. It is outside Pebble, which rewrites
// files as it opens them, and whose own format may be what has changed.
const formatFile = "FORMAT"

// checkFormat refuses a directory of another format without writing to it, and marks a new one as ours.
func checkFormat(fs vfs.FS, dir string) error {
	f, err := fs.Open(fs.PathJoin(dir, formatFile))
	if errors.Is(err, os.ErrNotExist) {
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

// writeFormat renames the file into place, so that a crash cannot leave it empty.
func writeFormat(fs vfs.FS, dir string) error {
	path := fs.PathJoin(dir, formatFile)
	f, err := fs.Create(path + ".new")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, Format)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := fs.Rename(path+".new", path); err != nil {
		return err
	}
	return syncDir(fs, dir)
}
