package dev.tufa.connectors.source;

import dev.tufa.formats.text.MessageDecoder;
import java.util.Arrays;

/** Cuts one connection's bytes into lines and decodes them. Only an unfinished line is kept. */
final class Lines {
  private static final byte[] NOTHING = new byte[0];

  private final Messages messages;
  private final MessageDecoder decoder;
  private final Intake intake;
  private byte[] unfinished = NOTHING;
  private int length;

  /** Whether the current line has been rejected, and its rest is dropped. */
  private boolean skipping;

  Lines(Messages messages, MessageDecoder decoder, Intake intake) {
    this.messages = messages;
    this.decoder = decoder;
    this.intake = intake;
  }

  void accept(byte[] bytes, int count) {
    messages.stamp(decoder, System.currentTimeMillis());
    // No line that lies wholly inside a piece of this size can be too long.
    for (int from = 0; from < count; from += messages.maxBytes()) {
      acceptPiece(bytes, from, Math.min(count, from + messages.maxBytes()));
    }
  }

  private void acceptPiece(byte[] bytes, int from, int to) {
    int last = to;
    while (last > from && !endsLine(bytes[last - 1])) {
      last--;
    }
    if (last > from) {
      int first = from;
      if (length > 0 || skipping) {
        while (!endsLine(bytes[first])) {
          first++;
        }
        keep(bytes, from, first);
        endLine();
      }
      decoder.decode(bytes, first, last, intake.rows(), intake);
    }
    keep(bytes, last, to);
  }

  private static boolean endsLine(byte next) {
    return next == '\n' || next == '\r';
  }

  private void keep(byte[] bytes, int from, int to) {
    if (skipping) {
      return;
    }
    if (length + to - from > unfinished.length) {
      unfinished = Arrays.copyOf(unfinished, (length + to - from) * 3 / 2);
    }
    System.arraycopy(bytes, from, unfinished, length, to - from);
    length += to - from;
    if (length > messages.maxBytes()) {
      rejectLine(messages.tooLong());
    }
  }

  /** Decodes the unfinished line as it is. */
  void endLine() {
    if (length > 0) {
      decoder.decode(unfinished, 0, length, intake.rows(), intake);
    }
    unfinished = NOTHING;
    length = 0;
    skipping = false;
  }

  /** Gives up the unfinished line, if there is one. */
  void rejectLine(String cause) {
    if (length > 0) {
      intake.reject(MessageDecoder.excerpt(unfinished, 0, length), cause);
      unfinished = NOTHING;
      length = 0;
      skipping = true;
    }
  }

  int heldBytes() {
    return unfinished.length;
  }
}
