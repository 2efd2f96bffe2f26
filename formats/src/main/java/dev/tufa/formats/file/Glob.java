package dev.tufa.formats.file;

import com.google.common.collect.Streams;
import dev.tufa.formats.rows.FileFaults;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.function.Function;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** Finds the files that a path with wildcards means. */
final class Glob {
  private static final int MAX_FILES = 100_000;

  /** {@code name} is the path as the user would have written it. */
  record Match(String name, Path path) {}

  private Glob() {}

  /** In order of name. Every path passes {@code access}, which may refuse it. */
  static List<Match> expand(String written, Function<String, Path> access) {
    Path whole = access.apply(written);
    if (!written.matches("(?s).*[*?\\[].*") || Files.exists(whole)) {
      return List.of(new Match(written, whole));
    }
    Path root = deepestFolder(whole.toAbsolutePath());
    Path pattern = root.relativize(whole.toAbsolutePath());
    int cut = written.length() - pattern.toString().length();
    String start = written.endsWith(pattern.toString()) ? written.substring(0, cut) : "";
    List<Path> found = find(root, pattern);
    if (found.isEmpty()) {
      throw new TufaException(ErrorCode.FILE, "No file matches '" + written + "'.");
    } else if (found.size() > MAX_FILES) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED, "Over 100,000 files match '" + written + "'.");
    }
    return found.stream()
        .sorted()
        .map(file -> new Match(start + file, access.apply(root.resolve(file).toString())))
        .toList();
  }

  private static Path deepestFolder(Path path) {
    Path parent = path.getParent();
    return Files.isDirectory(path) || parent == null ? path : deepestFolder(parent);
  }

  private static List<Path> find(Path root, Path pattern) {
    String text = pattern.toString();
    try (Stream<Path> all =
        Files.walk(
            root.resolve("."), text.contains("**") ? Integer.MAX_VALUE : pattern.getNameCount())) {
      PathMatcher matcher =
          root.getFileSystem()
              .getPathMatcher(
                  "glob:" + text.replaceAll("[{}\\\\]", "\\\\$0").replace("**/", "{,**/}"));
      return all.filter(Files::isRegularFile)
          .map(root::relativize)
          .filter(file -> matcher.matches(file) && (isHidden(pattern) || !isHidden(file)))
          .limit(MAX_FILES + 1)
          .toList();
    } catch (PatternSyntaxException e) {
      throw new TufaException(
          ErrorCode.FILE,
          "Cannot read the pattern '%s': %s.".formatted(text, e.getDescription()),
          e);
    } catch (UncheckedIOException e) {
      throw FileFaults.cannot("read", root, new IOException(e.getMessage(), e));
    } catch (IOException e) {
      throw FileFaults.cannot("read", root, e);
    }
  }

  /** As in a shell. Files that are still being written often have such names. */
  private static boolean isHidden(Path path) {
    return Streams.stream(path).anyMatch(part -> part.toString().startsWith("."));
  }
}
