package engine

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
)

// The settings files in the data directory. ALTER SYSTEM writes the second, which overrides the first.
const (
	settingsFile     = "tributary.conf"
	autoSettingsFile = "tributary.auto.conf"
)

// readSettingsText takes the second from the home, if there is one.
func readSettingsText(dir, name string, home *Home) ([]byte, error) {
	if text := home.autoSettings(); text != nil && name == autoSettingsFile {
		return text, nil
	}
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, pgerr.New(pgerr.ConfigFileError, "could not read the settings: %v", err)
	}
	return text, nil
}

func readSettingsFile(dir, name string, home *Home) (map[string]string, error) {
	text, err := readSettingsText(dir, name, home)
	if err != nil {
		return nil, err
	}
	return settings.ParseFile(filepath.Join(dir, name), string(text))
}

// ReadSettings returns the defaults, overridden by a data directory's files, and then by those that were given at start.
func ReadSettings(dir string, home *Home, given map[string]string) (*settings.Values, error) {
	all := map[string]string{}
	for _, name := range []string{settingsFile, autoSettingsFile} {
		entries, err := readSettingsFile(dir, name, home)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, entries)
	}
	maps.Copy(all, given)
	if all["ssl"] == "" && all["ssl_cert_file"] != "" {
		all["ssl"] = "on"
	}
	return settings.Defaults().With(all, settings.AtStart)
}

// Reload reads the settings files and pg_hba.conf again. Each session takes up the settings at its next transaction.
// A fault in one of the two leaves it as it was, and does not hold back the other.
func (e *Engine) Reload() error {
	e.settingsMu.Lock()
	defer e.settingsMu.Unlock()
	rules, accessErr := ReadAccessRules(e.settings.DataDirectory)
	if accessErr == nil {
		e.accessRules.Store(&rules)
	}
	values, err := ReadSettings(e.settings.DataDirectory, e.home, e.given)
	if err == nil {
		values, err = e.extensions.adopt(values)
	}
	if err == nil {
		e.defaults.Store(e.defaults.Load().Following(e.defaults.Load(), values))
		e.reloaded.Store(datetime.FromTime(time.Now()))
	}
	return cmp.Or(accessErr, err)
}

// followDefaults is called between transactions.
func (s *Session) followDefaults() {
	before, after := s.defaults, s.engine.defaults.Load()
	s.defaults = after
	if before == after || s.resetValues == nil {
		return
	}
	values := s.values.Following(before, after)
	s.resetValues, s.generations = s.resetValues.Following(before, after), s.generations+2
	s.adopt(configuration{values, values, s.generations, s.generations})
}

func (s *Session) requireSuperuser(action string) error {
	if !s.Names().IsSuperuser() {
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s", action).WithDetail("Only a superuser may.")
	}
	return nil
}

// Reload implements syscat.Session.
func (s *Session) Reload() error {
	if err := s.requireSuperuser("reload the settings"); err != nil {
		return err
	}
	return s.engine.Reload()
}

func (s *Session) alterSystem(stmt *pg.VariableSetStmt) error {
	if err := s.RefuseInBlock("ALTER SYSTEM"); err != nil {
		return err
	} else if err := s.requireSuperuser("run ALTER SYSTEM"); err != nil {
		return err
	}
	e, name := s.engine, strings.ToLower(stmt.Name)
	e.settingsMu.Lock()
	defer e.settingsMu.Unlock()
	entries, err := readSettingsFile(e.settings.DataDirectory, autoSettingsFile, e.home)
	switch {
	case stmt.Kind == pg.VariableSetKind_VAR_RESET_ALL:
		entries, err = nil, nil
	case err != nil:
	case stmt.Kind == pg.VariableSetKind_VAR_SET_VALUE:
		entries[name], err = s.systemValue(name, stmt.Args)
	case entries[name] == "":
		_, err = s.Setting(name)
		fallthrough
	default:
		delete(entries, name)
	}
	if err != nil {
		return err
	}
	text := "# ALTER SYSTEM rewrites this file.\n" + settings.FormatFile(entries)
	if e.home != nil {
		e.home.saveSettings([]byte(text))
	} else if err := renameio.WriteFile(filepath.Join(e.settings.DataDirectory, autoSettingsFile), []byte(text), 0o600); err != nil {
		return pgerr.New(pgerr.IOError, "could not write the settings: %v", err)
	}
	return nil
}

// systemValue refuses what would keep the server from starting.
func (s *Session) systemValue(name string, args []*pg.Node) (string, error) {
	text, err := settingText(name, args)
	if err == nil {
		err = settings.CheckForFile(name, text)
	}
	if err != nil {
		return "", err
	}
	values, err := settings.Defaults().Set(name, text, settings.AtStart)
	if err != nil {
		return "", err
	}
	_, err = s.engine.extensions.adopt(values)
	return text, err
}
