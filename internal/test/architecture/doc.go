// Package architecture tests the shape of the code: the direction of imports, and the public API.
package architecture
