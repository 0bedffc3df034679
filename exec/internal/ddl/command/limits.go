package command

// SystemColumns are the names that no table's own column may have.
var SystemColumns = []string{"tableoid", "ctid", "xmin", "xmax", "cmin", "cmax"}

// MaxKeyColumns is the most columns of an index, a foreign key or a partition key.
const MaxKeyColumns = 32
