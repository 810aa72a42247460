// Package ballast keeps the collector from running again and again while the heap is small.
// It imports nothing, so that it comes before the libraries that parse megabytes when the program starts.
package ballast

// Weight is never touched, so it takes no memory itself.
var Weight = make([]byte, 16<<20)
