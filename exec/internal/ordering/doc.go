// Package ordering compares and sorts rows by the columns of their keys.
//   - A key is first given a normal form, in which its kind alone says how it orders: as an integer, a float, a numeric or bytes.
//   - It works on whole vectors, and knows nothing of operators or spilling.
package ordering
