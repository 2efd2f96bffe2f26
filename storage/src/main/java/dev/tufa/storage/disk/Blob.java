package dev.tufa.storage.disk;

/** Stored bytes whose checksums were found right. The body is empty unless it was asked for. */
public record Blob(Key key, byte[] header, byte[] body) {
  /** A place in a series, ordered by {@code major} and then {@code minor}. */
  public record Key(long major, long minor) {
    public static final Key FIRST = new Key(Long.MIN_VALUE, Long.MIN_VALUE);
    public static final Key LAST = new Key(Long.MAX_VALUE, Long.MAX_VALUE);
  }
}
