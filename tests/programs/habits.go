// What programs commonly rely on in a file system, apart from symbolic links and times. It prints what each step gave.
package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

func removeWhileListing() {
	os.Mkdir("/many", 0o777)
	for i := range 1000 {
		os.WriteFile(fmt.Sprintf("/many/%060d", i), nil, 0o666)
	}
	folder := must(os.Open("/many"))
	removed := 0
	for names, err := folder.Readdirnames(1); err == nil; names, err = folder.Readdirnames(1) {
		if os.Remove("/many/"+names[0]) == nil {
			removed++
		}
	}
	fmt.Println("removed", removed, os.Remove("/many"))
}

func appendFromTwoPlaces() {
	const flags = os.O_RDWR | os.O_CREATE | os.O_APPEND
	first, second := must(os.OpenFile("/log", flags, 0o666)), must(os.OpenFile("/log", flags, 0o666))
	first.WriteString("one ")
	second.WriteString("two ")
	first.Seek(0, io.SeekStart)
	first.WriteString("three")
	fmt.Printf("appended %q\n", must(io.ReadAll(must(os.OpenFile("/log", flags, 0o666)))))
}

func shrinkAndGrow() {
	file := must(os.Create("/resized"))
	file.WriteString("abcdefgh")
	file.Truncate(2)
	file.Truncate(4)
	file.WriteAt([]byte("z"), 6)
	file.WriteAt(nil, 20)
}

func useAgainstItsMode() {
	os.WriteFile("/kept", []byte("kept"), 0o666)
	reader, writer := must(os.Open("/kept")), must(os.OpenFile("/kept", os.O_WRONLY, 0))
	fmt.Println("refused", failure(reader.WriteString("x")) != nil, failure(reader.WriteAt([]byte("x"), 1)) != nil,
		reader.Truncate(1) != nil, failure(writer.Read(make([]byte, 1))) != nil)
}

func makeWhatIsThere() {
	os.MkdirAll("/folder/inner", 0o777)
	os.WriteFile("/file", nil, 0o666)
	for _, err := range []error{
		os.Mkdir("/folder", 0o777),
		os.Mkdir("/file", 0o777),
		failure(os.OpenFile("/file", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)),
	} {
		fmt.Println("exists", errors.Is(err, fs.ErrExist))
	}
	fmt.Println("refused", os.Remove("/folder") != nil, os.Rename("/folder", "/folder/inner/circle") != nil,
		os.Link("/kept", "/file") != nil)
	fmt.Println(os.WriteFile("/folder", nil, 0o666), os.Mkdir("/folder/new/", 0o777), os.Mkdir("/no/such", 0o777))
}

func main() {
	removeWhileListing()
	appendFromTwoPlaces()
	shrinkAndGrow()
	useAgainstItsMode()
	makeWhatIsThere()
}
