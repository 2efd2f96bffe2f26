package dev.tufa.storage.column;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes a file of {@link Pages}. */
final class PageWriter {
  private final Path path;
  private final FileOutputStream file;
  private final DataOutputStream out;
  private final byte[] page = new byte[Pages.CONTENT];
  private long pages;
  private int used;

  PageWriter(Path path) {
    this.path = path;
    try {
      file = new FileOutputStream(path.toFile());
    } catch (IOException e) {
      throw Pages.failed(path, e);
    }
    out = new DataOutputStream(new BufferedOutputStream(file, 64 * Pages.PAGE));
  }

  long position() {
    return pages * Pages.CONTENT + used;
  }

  Place write(Output content) {
    Place place = new Place(position(), content.size);
    try {
      for (int at = 0; at < content.size; ) {
        int length = Math.min(content.size - at, page.length - used);
        System.arraycopy(content.bytes, at, page, used, length);
        at += length;
        used += length;
        if (used == page.length) {
          endPage();
        }
      }
    } catch (IOException e) {
      throw Pages.failed(path, e);
    }
    return place;
  }

  private void endPage() throws IOException {
    out.write(page, 0, used);
    out.writeInt(Pages.checksum(page, 0, used, pages++));
    used = 0;
  }

  void finish() {
    try (file) {
      if (used > 0) {
        endPage();
      }
      out.flush();
      file.getFD().sync();
    } catch (IOException e) {
      throw Pages.failed(path, e);
    }
  }

  void abandon() {
    try {
      file.close();
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw Pages.failed(path, e);
    }
  }
}
