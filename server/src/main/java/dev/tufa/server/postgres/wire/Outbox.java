package dev.tufa.server.postgres.wire;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** Messages for a client, held until they are flushed. */
public final class Outbox extends Bytes {
  private static final int FULL_BYTES = 64 << 10;

  private final Link link;

  /** Where the message that is being written starts, or -1. */
  private int start = -1;

  public Outbox(Link link) {
    this.link = link;
  }

  /** A message that was begun and not ended is dropped. */
  public void begin(char type) {
    if (start >= 0) {
      cutTo(start);
    }
    start = size();
    int8(type);
    extend(4);
  }

  public void end() {
    setInt32(start + 1, size() - start - 1);
    start = -1;
  }

  /** A message of nothing but these strings. */
  public void send(char type, String... strings) {
    begin(type);
    for (String string : strings) {
      string(string);
    }
    end();
  }

  /** A zero byte would end the string early, and the rest would be read as other fields. */
  public void string(String text) {
    text(text.replace('\0', '\uFFFD'));
    int8(0);
  }

  public void notice(String severity, String state, String message) {
    send('N', "S" + severity, "V" + severity, "C" + state, "M" + message, "");
  }

  /** {@code more} are further fields, each after its letter. */
  public void error(String severity, PgError error, List<String> more) {
    begin('E');
    List.of("S" + severity, "V" + severity, "C" + error.state(), "M" + error.getMessage())
        .forEach(this::string);
    more.forEach(this::string);
    int8(0);
    end();
  }

  public boolean isFull() {
    return size() >= FULL_BYTES;
  }

  public void flush() throws IOException {
    if (size() > 0) {
      link.write(ByteBuffer.wrap(array(), 0, size()));
      cutTo(0);
    }
  }
}
