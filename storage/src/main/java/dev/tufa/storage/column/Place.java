package dev.tufa.storage.column;

/** Where a part of a file lies, among the content of its {@link Pages}. */
record Place(long position, int length) {
  void write(Output out) {
    out.putUnsigned(position);
    out.putUnsigned(length);
  }

  static Place read(Input in) {
    return new Place(in.unsigned(), in.count());
  }

  Input load(Pages pages) {
    return pages.read(position, length);
  }
}
