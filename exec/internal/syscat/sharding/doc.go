// Package sharding declares the relations and functions that show or change other servers, and how tables lie on them.
package sharding
