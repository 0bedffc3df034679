package kv

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/storage/internal/keys"
)

// Pebble, opened for writing, makes do with the files that it finds and deletes those that it then has no use for.
// So a directory is verified first, by code that only reads.

// acceptLossFile is created by whoever wants a store opened with what is left of its logs and manifest.
const acceptLossFile = "ACCEPT_LOSS"

func (d directory) errDamaged(format string, args ...any) error {
	return fmt.Errorf("data directory %s is damaged: %w", d.path, fmt.Errorf(format, args...))
}

func (d directory) errUnreadable(name string) error {
	return d.errDamaged("file %s is cut short or fails its checksum", name)
}

// errFile describes a failure to read a file that must exist.
func (d directory) errFile(name string, err error) error {
	if errors.Is(err, os.ErrNotExist) {
		return d.errDamaged("file %s is missing", name)
	}
	return err
}

// verify checks the files from which Pebble learns what the store holds, and returns what the control file lists.
// The list is nil if there is no control file to go by.
func (d directory) verify(format int, options *pebble.Options) (*controlList, error) {
	creating := &controlList{state: stateCreating}
	if format == noFormat {
		return creating, nil
	}
	var list *controlList
	strict := !d.has(acceptLossFile)
	if strict {
		var err error
		if list, err = d.readControl(format); err != nil {
			return nil, err
		}
	}
	if list == nil {
		if unfinished, err := d.isUnfinished(); err != nil || unfinished {
			return creating, err
		}
	} else if list.state == stateCreating {
		return creating, nil
	}
	manifest, err := d.verifyMarkers(options)
	if err != nil {
		return nil, err
	} else if list != nil {
		return list, d.verifyListed(list, manifest)
	} else if strict {
		return nil, d.verifyFormat1(manifest)
	}
	return nil, nil
}

// readControl returns nil for a directory of format 1. A migration that was cut short leaves a control file in one, which an
// older build may since have outdated. But no control file says stateCreated before the new number is durable.
func (d directory) readControl(format int) (*controlList, error) {
	text, err := d.read(controlFile)
	if format == 1 && errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, d.errFile(controlFile, err)
	}
	list, ok := decodeControl(text)
	if !ok {
		return nil, d.errUnreadable(controlFile)
	} else if format == 1 && list.state != stateCreated {
		return nil, nil
	}
	return &list, nil
}

// verifyMarkers returns the name of the current manifest.
func (d directory) verifyMarkers(options *pebble.Options) (manifest string, err error) {
	found, err := pebble.Peek(d.path, d.fs)
	switch {
	case err != nil:
		return "", d.errDamaged("a marker file has a wrong name: %w", err)
	case !found.Exists:
		return "", d.errDamaged("file marker.manifest.* is missing")
	case found.FormatMajorVersion == pebble.FormatDefault:
		return "", d.errDamaged("file marker.format-version.* is missing")
	}
	if found.OptionsFilename != "" {
		name := d.fs.PathBase(found.OptionsFilename)
		text, err := d.read(name)
		if err != nil {
			return "", err
		} else if err := options.CheckCompatibility(d.path, string(text)); err != nil {
			return "", d.errDamaged("file %s, which holds no data and can be deleted, is invalid: %w", name, err)
		}
	}
	return d.fs.PathBase(found.ManifestFilename), nil
}

func (d directory) verifyListed(list *controlList, manifest string) (failures error) {
	if list.find(manifest) < 0 {
		return d.errDamaged("file marker.manifest.* names %s, which file %s does not list", manifest, controlFile)
	}
	for _, want := range list.entries {
		if !isLog(want.name) && want.name != manifest {
			continue
		}
		got, err := measureFile(d, want.name, want.length)
		if err != nil {
			err = d.errFile(want.name, err)
		} else if got.length < want.length {
			err = d.errDamaged("file %s has %d of its %d bytes", want.name, got.length, want.length)
		} else if got != want {
			err = d.errDamaged("file %s fails its checksum", want.name)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// listAsFound takes the logs and manifests for sound, and makes them durable, as a control file requires.
func (d directory) listAsFound() (entries []controlEntry, err error) {
	names, err := d.list()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !isLog(name) && !isManifest(name) {
			continue
		}
		entry, err := measureFile(d, name, math.MaxInt64)
		if err != nil {
			return nil, err
		}
		f, err := d.fs.Open(d.join(name))
		if err != nil {
			return nil, err
		} else if err := errors.Join(f.Sync(), f.Close()); err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, d.sync()
}

var unknownTableFile = regexp.MustCompile(`file (\d+) \(type sstable\) unknown to the objstorage provider: file does not exist`)

// openToRead opens Pebble without changing a file. That shows whether every table file is there, with the right size.
func (d directory) openToRead(options *pebble.Options) (*pebble.DB, error) {
	options = options.Clone()
	options.ReadOnly = true
	db, err := pebble.Open(d.path, options)
	if err == nil || errors.Is(err, os.ErrPermission) {
		return db, err
	}
	complaint := unknownTableFile.ReplaceAllString(err.Error(), "file $1.sst is missing")
	return nil, d.errDamaged("%s", strings.ReplaceAll(complaint, "\n", "; "))
}

// verifyStartUp reads the keys without which a server cannot start.
func (d directory) verifyStartUp(options *pebble.Options) error {
	db, err := d.openToRead(options)
	if err != nil {
		return err
	}
	for _, prefix := range keys.AtStartUp {
		if err := (&DB{Pebble: db}).Scan([]byte{prefix}, func(_, _ []byte) error { return nil }); err != nil {
			return errors.Join(d.errDamaged("%w", err), db.Close())
		}
	}
	return db.Close()
}
