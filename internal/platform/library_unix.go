//go:build unix

package platform

import (
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// CallInLibrary loads a shared library for good, and returns the result of one of its functions that takes no argument.
func CallInLibrary(path, symbol string) (unsafe.Pointer, error) {
	// The cause of a failure is fetched by a second call, and the system keeps it for each thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	address, err := purego.Dlsym(library, symbol)
	if err != nil {
		return nil, err
	}
	var function func() unsafe.Pointer
	purego.RegisterFunc(&function, address)
	return function(), nil
}
