package types

import "slices"

// An extension's types are found by OID like any other built-in one. Their names mean something only
// in the schema of a database that has installed the extension.
var extensionTypes []Type

// DefineInExtension registers a type, and that of its arrays, as a package is initialized. Def names the extension.
func DefineInExtension(def Def) Type {
	def.SQLName = def.Name
	t := Type{Def: &def, Mod: NoMod}
	for _, each := range []Type{t, {Def: arrayDef(t), Mod: NoMod}} {
		if byOID[each.OID].Def != nil {
			panic("types: the OID of " + each.Name + " is taken")
		}
		byOID[each.OID], extensionTypes = each, append(extensionTypes, each)
	}
	return t
}

// OfExtension lists the types of an extension.
func OfExtension(name string) []Type {
	return slices.DeleteFunc(slices.Clone(extensionTypes), func(t Type) bool { return t.Extension != name })
}

// InExtension finds the type of a name in any extension.
func InExtension(name string) (Type, bool) {
	if i := slices.IndexFunc(extensionTypes, func(t Type) bool { return t.Name == name }); i >= 0 {
		return extensionTypes[i], true
	}
	return Type{}, false
}

// Created reports whether the type is there only because a statement made it: it is user-defined, or an extension's.
// Its name then depends on the database, and its OID on the server.
func (d *Def) Created() bool { return d.user || d.Extension != "" }
