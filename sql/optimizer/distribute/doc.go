// Package distribute has the rules that know where rows are: in which partitions, and on which servers.
// It replaces a partitioned table by the partitions that a query can reach, joins and groups like partitions one by one,
// and offers each server the largest part of the plan that reads only its tables. What a server accepts is up to its wrapper.
// It is not offered as API.
package distribute
