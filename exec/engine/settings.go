package engine

import (
	"cmp"
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/settings"
)

// configuration is a session's settings.
type configuration struct {
	// lasting is values without what SET LOCAL has done.
	values, lasting *settings.Values
	// A generation changes with any setting that a plan may depend on.
	generation, lastingGeneration uint64
}

func (s *Session) adopt(c configuration) {
	s.memory.Account.Limit.Store(c.values.MaxStatementMemory)
	now := s.format.Time.Now
	s.configuration, s.format = c, c.values.Format
	s.format.Time.Now, s.format.Relations = now, &s.view
	s.owner.LockTimeout, s.owner.DeadlockTimeout = c.values.LockTimeout, c.values.DeadlockTimeout
}

// configure changes a setting, until the transaction ends if local.
func (s *Session) configure(name string, local bool, change func(*settings.Values) (*settings.Values, error)) (err error) {
	before, next := s.configuration, s.configuration
	if next.values, err = change(s.values); err != nil {
		return err
	}
	if err := cmp.Or(s.checkCharacteristics(next.values), s.engine.extensions.checkSettings(next.values)); err != nil {
		return err
	}
	if !strings.HasPrefix(strings.ToLower(name), "transaction_") {
		s.generations += 2
		next.generation = s.generations
		if !local {
			next.lasting, err = change(s.lasting)
			next.lastingGeneration = s.generations
			if s.generation != s.lastingGeneration {
				next.lastingGeneration--
			}
		}
	}
	if err != nil {
		return err
	}
	// A prepared transaction is rolled back by someone else, long after.
	// One entry serves all changes until the next savepoint, such as those of a routine's SET clause for each row.
	if tx := s.tx; tx.settingsSaved != tx.Savepoints()+1 {
		tx.settingsSaved = tx.Savepoints() + 1
		tx.OnRollback(func() {
			if tx.settingsSaved = 0; !tx.detached.Load() {
				s.adopt(before)
			}
		})
	}
	s.adopt(next)
	return nil
}

// checkCharacteristics refuses to change how a transaction works once that has had an effect.
func (s *Session) checkCharacteristics(next *settings.Values) error {
	refuse := func(message string) error { return pgerr.New(pgerr.ActiveSQLTransaction, "%s", message) }
	nested, now := len(s.tx.savepoints) > 0, s.values
	switch {
	case next.Isolation != now.Isolation && s.tx.queried:
		return refuse("SET TRANSACTION ISOLATION LEVEL must be called before any query")
	case next.Isolation != now.Isolation && nested:
		return refuse("SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction")
	case now.ReadOnly && !next.ReadOnly && nested:
		return refuse("cannot set transaction read-write mode inside a read-only transaction")
	case now.ReadOnly && !next.ReadOnly && s.tx.queried:
		return refuse("transaction read-write mode must be set before any query")
	}
	return nil
}

// SetSetting implements builtin.LiveSession.
func (s *Session) SetSetting(name, value string, local bool) (string, error) {
	var err error
	if isIdentity(name) {
		err = s.setIdentity(name, value, local)
	} else if err = s.MaySet(name); err == nil {
		err = s.configure(name, local, func(v *settings.Values) (*settings.Values, error) {
			return v.Set(name, value, settings.Authorized)
		})
	}
	if err != nil {
		return "", err
	}
	return s.Setting(name)
}

// setCharacteristics applies ISOLATION LEVEL, READ ONLY and DEFERRABLE, to the settings that have the given prefix.
func (s *Session) setCharacteristics(options []*pg.Node, prefix string) error {
	for _, node := range options {
		option := node.GetDefElem()
		if _, err := s.SetSetting(prefix+option.Defname, constantText(option.Arg.GetAConst()), false); err != nil {
			return err
		}
	}
	return nil
}

func constantText(c *pg.A_Const) string {
	if c.GetIval() != nil {
		return fmt.Sprint(c.GetIval().Ival)
	}
	return c.GetFval().GetFval() + c.GetSval().GetSval()
}

func settingText(name string, args []*pg.Node) (string, error) {
	definition, known := settings.Lookup(name)
	if len(args) > 1 && (!known || !definition.List) {
		return "", pgerr.New(pgerr.InvalidParameterValue, "SET %s takes only one argument", name)
	}
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = constantText(arg.GetAConst())
		switch {
		case arg.GetTypeCast() != nil:
			texts[i] = "INTERVAL " + quote.QuoteLiteral(constantText(arg.GetTypeCast().Arg.GetAConst()))
		case arg.GetAConst() == nil:
			return "", pgerr.New(pgerr.SyntaxError, "SET %s takes only constants", name)
		case known && definition.QuoteList && arg.GetAConst().GetSval() != nil:
			texts[i] = quote.QuoteIdent(texts[i])
		}
	}
	return strings.Join(texts, ", "), nil
}

// SettingValue implements ddl.Session.
func (s *Session) SettingValue(stmt *pg.VariableSetStmt) (text string, err error) {
	if err := s.MaySet(stmt.Name); err != nil {
		return "", err
	}
	if stmt.Kind == pg.VariableSetKind_VAR_SET_CURRENT {
		return s.Setting(stmt.Name)
	}
	if text, err = settingText(stmt.Name, stmt.Args); err == nil && stmt.Name != "role" {
		_, err = s.values.Set(stmt.Name, text, settings.Authorized)
	}
	return text, err
}

func (s *Session) set(stmt *pg.VariableSetStmt) (tag string, err error) {
	name, transaction := stmt.Name, stmt.Name == "TRANSACTION"
	if alone := !s.tx.explicit && !s.tx.shared; alone && stmt.IsLocal {
		s.Notice(errNoBlock("SET LOCAL").WithSeverity(pgerr.SeverityWarning))
	} else if alone && (transaction || name == "TRANSACTION SNAPSHOT") {
		s.Notice(errNoBlock("SET TRANSACTION").WithSeverity(pgerr.SeverityWarning))
	}
	var text string
	switch stmt.Kind {
	case pg.VariableSetKind_VAR_RESET_ALL:
		return "RESET", s.resetAll()
	case pg.VariableSetKind_VAR_RESET:
		return "RESET", s.reset(name, false)
	case pg.VariableSetKind_VAR_SET_DEFAULT:
		return "SET", s.reset(name, stmt.IsLocal)
	case pg.VariableSetKind_VAR_SET_CURRENT:
		text, err = s.Setting(name)
	case pg.VariableSetKind_VAR_SET_MULTI:
		if transaction {
			return "SET", s.setCharacteristics(stmt.Args, "")
		} else if name == "SESSION CHARACTERISTICS" {
			return "SET", s.setCharacteristics(stmt.Args, "default_")
		} else if name == "TRANSACTION SNAPSHOT" && !stmt.IsLocal {
			return "SET", s.importSnapshot(constantText(stmt.Args[0].GetAConst()))
		}
		err = pgerr.Unsupported("SET %s", name)
	default:
		text, err = settingText(name, stmt.Args)
	}
	if err == nil {
		_, err = s.SetSetting(name, text, stmt.IsLocal)
	}
	return "SET", err
}

func (s *Session) reset(name string, local bool) error {
	if err := s.MaySet(name); err != nil {
		return err
	}
	if isIdentity(name) {
		return s.resetIdentity(name, local)
	}
	if strings.HasPrefix(name, "transaction_") {
		return pgerr.New(pgerr.FeatureNotSupported, `parameter "%s" cannot be reset`, name)
	}
	return s.configure(name, local, func(v *settings.Values) (*settings.Values, error) { return v.Reset(name, s.resetValues) })
}

func (s *Session) resetAll() error {
	return s.configure("all", false, func(v *settings.Values) (*settings.Values, error) {
		fresh := *s.resetValues
		fresh.Identity = v.Identity
		fresh.Isolation, fresh.ReadOnly, fresh.Deferrable = v.Isolation, v.ReadOnly, v.Deferrable
		return &fresh, nil
	})
}

func showColumns(name string) []string {
	if definition, known := settings.Lookup(name); known {
		return []string{definition.Name}
	} else if name == "all" {
		return []string{"name", "setting", "description"}
	}
	return []string{name}
}

func (s *Session) show(name string) (rows [][]string, err error) {
	if name != "all" {
		text, err := s.Setting(name)
		return [][]string{{text}}, err
	}
	for _, definition := range s.values.Visible(s.installed) {
		text, err := s.Setting(definition.Name)
		if err != nil {
			return nil, err
		}
		rows = append(rows, []string{definition.Name, text, definition.Description})
	}
	return rows, nil
}

// reportedSettings is what the client has been told.
type reportedSettings struct {
	generation uint64
	texts      map[string]string
}

func (s *Session) reportSettings() {
	if s.reported.texts == nil {
		s.reported.texts = map[string]string{}
	} else if s.reported.generation == s.generation {
		return
	}
	s.reported.generation = s.generation
	for _, definition := range settings.Definitions() {
		if !definition.Reported {
			continue
		}
		text, err := s.Setting(definition.Name)
		if told, ok := s.reported.texts[definition.Name]; err == nil && (!ok || told != text) {
			s.reported.texts[definition.Name] = text
			s.client.Parameter(definition.Name, text)
		}
	}
}

// MaySet implements ddl.Session. It goes by the current user, who within a SECURITY DEFINER routine is its owner.
func (s *Session) MaySet(name string) error {
	if d, known := settings.Lookup(name); known && d.Privileged && !s.Names().IsSuperuser() {
		return errDenied(`permission denied to set parameter "%s"`, d.Name)
	}
	return nil
}
