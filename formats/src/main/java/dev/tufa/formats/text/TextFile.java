package dev.tufa.formats.text;

import dev.tufa.formats.rows.FileFaults;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;

/** A file's characters, unzipped if its name ends in .gz, and the wording of its faults. */
record TextFile(Path path, Charset encoding) {
  private static final int BUFFER_BYTES = 1 << 16;

  OpenFile open() throws IOException {
    FileFaults.requirePlain(path);
    FileChannel channel = FileChannel.open(path);
    try {
      BufferedReader text =
          new BufferedReader(new InputStreamReader(bytes(channel), encoding.newDecoder()));
      text.mark(1);
      if (text.read() != '\ufeff') {
        text.reset();
      }
      return new OpenFile(name(), text, channel);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  private InputStream bytes(FileChannel channel) throws IOException {
    InputStream bytes = new BufferedInputStream(Channels.newInputStream(channel), BUFFER_BYTES);
    return Format.isZipped(path) ? new GZIPInputStream(bytes, BUFFER_BYTES) : bytes;
  }

  String name() {
    return String.valueOf(path.getFileName());
  }

  TufaException fault(TufaException cause) {
    return FileFaults.in(path, cause);
  }

  TufaException fault(long line, TufaException cause) {
    return new TufaException(
        cause.code(), "'%s', line %d: %s".formatted(name(), line, cause.getMessage()), cause);
  }

  TufaException fault(IOException e) {
    if (e instanceof CharacterCodingException && name().matches("(?i).*\\.(xls[xmb]?|ods)")) {
      return fault(
          new TufaException(
              ErrorCode.INVALID_VALUE, "This is a workbook. Save its sheet as CSV.", e));
    } else if (e instanceof CharacterCodingException && Format.isForeign(name())) {
      return fault(
          new TufaException(
              ErrorCode.UNSUPPORTED,
              "Tufa reads CSV and JSON, plain or as .gz, and no .%s file as text. Parquet has read_parquet."
                  .formatted(Format.extension(name())),
              e));
    } else if (e instanceof CharacterCodingException) {
      return fault(
          firstUndecodableLine(),
          new TufaException(
              ErrorCode.INVALID_VALUE,
              ("The text is not %s. Save the file as UTF-8, or name its encoding with an option such"
                      + " as encoding = 'windows-1252', 'GBK' or 'UTF-16'.")
                  .formatted(encoding),
              e));
    }
    return FileFaults.cannot("read", path, e);
  }

  private long firstUndecodableLine() {
    try (FileChannel channel = FileChannel.open(path);
        LineNumberReader text =
            new LineNumberReader(new InputStreamReader(bytes(channel), encoding))) {
      int next;
      do {
        next = text.read();
      } while (next >= 0 && next != '\ufffd');
      return text.getLineNumber() + 1L;
    } catch (IOException e) {
      throw fault(e);
    }
  }
}
