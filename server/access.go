package server

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/tributarydb/tributary/exec/engine"
)

func errNoPassword(host string) error {
	return fmt.Errorf("refusing to listen on %q, as the superuser has no password; give one at the first start, or set one with ALTER ROLE", host)
}

// makePrivate closes a data directory that every account can enter, as one from mkdir is. Access for its group alone was meant.
func makePrivate(dir string) {
	info, err := os.Stat(dir)
	if err == nil && info.Mode()&0o007 != 0 {
		err = os.Chmod(dir, 0o700)
	}
	if err != nil { // a mounted volume may not be ours to change
		slog.Warn("other accounts may be able to read the data directory", "error", err)
	}
}

// generatedPassword returns the superuser's password if the server made it up. It does so now if the
// superuser has none, and could not log in without one because the system does not tell who connects.
func generatedPassword(e *engine.Engine, dir string, systemTells func() bool) (string, error) {
	path := filepath.Join(dir, engine.PasswordFile)
	if e.FirstRole().Password != "" || e.AccessRules() != nil || systemTells() {
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return strings.TrimSpace(string(text)), err
	}
	password := rand.Text()
	if err := renameio.WriteFile(path, []byte(password+"\n"), 0o600); err != nil {
		return "", err
	}
	slog.Warn("this system does not tell which account a client belongs to, so the superuser has been given a password", "file", path)
	return password, e.SetFirstPassword(password)
}
