package command

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// ErrSyntax returns a syntax_error.
func ErrSyntax(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, format, args...)
}

// ErrDefinition returns an invalid_table_definition.
func ErrDefinition(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTableDefinition, format, args...)
}

// ErrWrongType returns a wrong_object_type.
func ErrWrongType(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, format, args...)
}

// ErrFeature returns a feature_not_supported, for what PostgreSQL does not support either.
func ErrFeature(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, format, args...)
}

// ErrParameter returns an invalid_parameter_value.
func ErrParameter(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

// ErrDenied returns an insufficient_privilege.
func ErrDenied(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, format, args...)
}

// SkipIf returns err, unless IF EXISTS or IF NOT EXISTS was given: then it reports it as a notice.
func (c *Command) SkipIf(given bool, err *pgerr.Error) error {
	if !given {
		return err
	}
	notice := pgerr.Notice("%s, skipping", err.Message)
	if strings.Contains(err.Message, "already exists") {
		notice.Code = err.Code
	}
	c.Notice(notice)
	return nil
}

// ErrColumnIs refuses a column for what it is. fact continues "column c of relation t ...".
func ErrColumnIs(code pgerr.Code, table *catalog.Table, name, fact string) *pgerr.Error {
	return pgerr.New(code, `column "%s" of relation "%s" %s`, name, table.Name, fact)
}

// ErrNoDatabase says that a database does not exist.
func ErrNoDatabase(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

// IsMissing reports whether an error is one that IF EXISTS passes over.
func IsMissing(err error) bool {
	return pgerr.Is(err, pgerr.UndefinedTable) || pgerr.Is(err, pgerr.InvalidSchemaName) ||
		pgerr.Is(err, pgerr.UndefinedObject) || pgerr.Is(err, pgerr.UndefinedFunction)
}

// ErrSystemCatalog refuses to change a built-in object.
func ErrSystemCatalog(name string) error {
	return pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, name)
}

// Warn sends the client a warning.
func (c *Command) Warn(code pgerr.Code, format string, args ...any) {
	c.Notice(pgerr.New(code, format, args...).WithSeverity(pgerr.SeverityWarning))
}

// ErrNotFor refuses a relation of the wrong kind.
func ErrNotFor(object catalog.Object, format string, args ...any) *pgerr.Error {
	kinds := KindOf(object) + "s"
	if object.Class() == catalog.ClassIndex {
		kinds = "indexes"
	} else if table, ok := object.(*catalog.Table); ok && table.Kind == catalog.Partitioned {
		kinds = "partitioned tables"
	}
	return ErrWrongType(format, args...).WithDetail("This operation is not supported for %s.", kinds)
}

// ErrNoSchema says that a schema does not exist.
func ErrNoSchema(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

// ErrRelationExists says that a relation's name is taken.
func ErrRelationExists(name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists`, name)
}

// CheckTablespace accepts only the default tablespace.
func CheckTablespace(name string) error {
	if name != "" && name != "pg_default" {
		return pgerr.New(pgerr.UndefinedObject, `tablespace "%s" does not exist`, name)
	}
	return nil
}

// ErrNoMethod says that an access method does not exist.
func ErrNoMethod(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, name)
}

// ErrNoColumn says that a table has no such column.
func ErrNoColumn(table *catalog.Table, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name)
}

// SkipMissing returns the failure to find a relation, or reports it as a notice if IF EXISTS was given.
func (c *Command) SkipMissing(ifExists bool, name *pg.RangeVar, err error) error {
	if !ifExists || !IsMissing(err) {
		return err
	}
	c.Notice(pgerr.Notice(`relation "%s" does not exist, skipping`, name.Relname))
	return nil
}

func errTypeExists(name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateObject, `type "%s" already exists`, name)
}
