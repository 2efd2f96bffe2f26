package dev.tufa.formats.rows;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** The wording of what can be wrong with a file of any format. */
public final class FileFaults {
  private FileFaults() {}

  /** Reading a pipe could wait for ever. */
  public static void requirePlain(Path path) throws IOException {
    if (Files.exists(path) && !Files.isRegularFile(path)) {
      throw new IOException("it is a folder or a pipe, not a file");
    }
  }

  public static TufaException in(Path path, TufaException cause) {
    return new TufaException(
        cause.code(), "'%s': %s".formatted(path.getFileName(), cause.getMessage()), cause);
  }

  public static TufaException cannot(String verb, Path path, IOException e) {
    String reason =
        e instanceof NoSuchFileException
            ? "there is no such file or folder"
            : e instanceof AccessDeniedException
                ? "permission is denied"
                : Objects.toString(e.getMessage(), "it is cut short");
    return new TufaException(
        ErrorCode.FILE, "Cannot %s '%s': %s.".formatted(verb, path, reason), e);
  }

  public static TufaException noColumn(String column, List<String> names) {
    return new TufaException(
        ErrorCode.INVALID_VALUE,
        "There is no column '%s', only %s. To leave it NULL, add the option allow_missing_columns = true."
            .formatted(column, excerpt(names)));
  }

  public static String excerpt(List<String> names) {
    String all = "'" + String.join("', '", names) + "'";
    return all.length() > 300 ? all.substring(0, 300) + "..." : all;
  }
}
