package dev.tufa.storage.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tufa.streaming.batch.Dictionary;

/**
 * The strings that a text column's codes stand for. Successive stripes share them while they are
 * few.
 *
 * <pre>
 * words = count lengths compressed(utf8*)
 * </pre>
 */
final class Words {
  private Words() {}

  static Output write(Dictionary dictionary) {
    long[] lengths = new long[dictionary.size() - 1];
    Output text = new Output();
    for (int i = 0; i < lengths.length; i++) {
      byte[] utf8 = dictionary.strings()[i + 1].getBytes(UTF_8);
      lengths[i] = utf8.length;
      text.put(utf8, utf8.length);
    }
    Output out = new Output();
    out.putUnsigned(lengths.length);
    new LongCodec().write(lengths, lengths.length, out);
    out.putCompressed(text.bytes, text.size);
    return out;
  }

  static Dictionary read(Input in) {
    long[] lengths = LongCodec.read(in, in.count());
    byte[] text = in.compressed().bytes;
    String[] strings = new String[lengths.length + 1];
    for (int i = 0, at = 0; i < lengths.length; at += (int) lengths[i++]) {
      strings[i + 1] = new String(text, at, (int) lengths[i], UTF_8);
    }
    return Dictionary.of(strings, strings.length);
  }
}
