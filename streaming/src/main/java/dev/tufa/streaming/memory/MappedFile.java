package dev.tufa.streaming.memory;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Bytes in a {@link SpillFile} that are read and written in place, so that the operating system
 * decides which stay in memory. New ones are zero. A long lies at a multiple of 8. Not thread-safe.
 */
public final class MappedFile implements AutoCloseable {
  public static final int PIECE_BYTES = 1 << 22;

  private final SpillFile file;
  private final List<ByteBuffer> pieces = new ArrayList<>();

  public MappedFile(SpillFile file) {
    this.file = file;
  }

  public void growTo(long length) {
    while ((long) pieces.size() * PIECE_BYTES < length) {
      pieces.add(file.mapMore(PIECE_BYTES));
    }
  }

  private ByteBuffer piece(long position) {
    return pieces.get((int) (position / PIECE_BYTES));
  }

  private static int within(long position) {
    return (int) position & (PIECE_BYTES - 1);
  }

  public long getLong(long position) {
    return piece(position).getLong(within(position));
  }

  public void putLong(long position, long value) {
    piece(position).putLong(within(position), value);
  }

  public byte[] get(long position, int length) {
    byte[] bytes = new byte[length];
    for (int done = 0, count; done < length; done += count) {
      count = Math.min(length - done, PIECE_BYTES - within(position + done));
      piece(position + done).get(within(position + done), bytes, done, count);
    }
    return bytes;
  }

  public void put(long position, byte[] bytes) {
    for (int done = 0, count; done < bytes.length; done += count) {
      count = Math.min(bytes.length - done, PIECE_BYTES - within(position + done));
      piece(position + done).put(within(position + done), bytes, done, count);
    }
  }

  @Override
  public void close() {
    pieces.clear();
    file.close();
  }
}
