package dev.tufa.connectors.file;

import dev.tufa.connectors.sink.Progress;
import dev.tufa.connectors.sink.Sink;
import dev.tufa.connectors.sink.SinkSetup;
import dev.tufa.formats.text.Format;
import dev.tufa.formats.text.RowWriter;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/** Appends to a local file. It is opened anew for each write, so it may be rotated at any time. */
public final class FileSink implements Sink, AppendOnlyFile {
  private final Path path;
  private final RowWriter.Factory format;
  private final Schema schema;

  public FileSink(SinkSetup setup) {
    String name = setup.options().required("path");
    format = FileDelivery.format(setup.options(), name);
    path = setup.files().resolve(name);
    schema = setup.schema();
  }

  @Override
  public String address() {
    return path.toString();
  }

  @Override
  public void check() {
    Format.requireText(path.toString());
    try {
      length();
    } catch (IOException e) {
      throw new TufaException(ErrorCode.FILE, "Cannot write " + e.getMessage() + ".", e);
    }
  }

  @Override
  public Delivery connect(Progress progress) throws IOException {
    length();
    return new FileDelivery(this, format, schema, progress);
  }

  @Override
  public long length() throws IOException {
    if (Files.exists(path) && !Files.isRegularFile(path)) {
      throw new IOException(path + " (Is a folder, a pipe or a device)");
    }
    boolean unused = path.toAbsolutePath().resolveSibling("").toFile().mkdirs();
    try (FileOutputStream out = new FileOutputStream(path.toFile(), true)) {
      return out.getChannel().size();
    }
  }

  @Override
  public byte[] read(long position, int count) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      byte[] bytes = new byte[count];
      file.seek(position);
      file.readFully(bytes);
      return bytes;
    }
  }

  @Override
  public void append(byte[] bytes, int from, int count) throws IOException {
    try (FileOutputStream out = new FileOutputStream(path.toFile(), true)) {
      out.write(bytes, from, count);
      out.getFD().sync();
    }
  }
}
