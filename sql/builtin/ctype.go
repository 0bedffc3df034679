package builtin

import "github.com/tributarydb/tributary/sql/locale"

// A function that depends on the ctype has a row for each, and the binder picks one by the collation of the arguments.
// So a call means the same wherever it is computed, even apart from any session. Only the row for ASCII is in the table.

// WithCtypes declares that the function reads its site's Ctype.
func (f Function) WithCtypes() Function {
	f.Ctypes = new([locale.Turkic + 1]*Function)
	return f
}

func addCtypes(f *Function) {
	f.Ctypes = &[locale.Turkic + 1]*Function{f} // overloads are declared by copying a row
	for ctype := locale.Unicode; ctype <= locale.Turkic; ctype++ {
		row := *f
		row.Ctype, f.Ctypes[ctype] = ctype, &row
		under := func(site *Site) *Site {
			inner := *site
			inner.Ctype = ctype
			return &inner
		}
		if f.Table != nil {
			row.Table = &Table{Columns: f.Table.Columns, New: func(site *Site) RowSource { return f.Table.New(under(site)) }}
		} else {
			row.Impl = func(site *Site) Kernel { return f.Impl(under(site)) }
		}
	}
}

// Under returns the row of the function for a ctype.
func (f *Function) Under(ctype locale.Ctype) *Function {
	if f.Ctypes == nil {
		return f
	}
	return f.Ctypes[ctype]
}
