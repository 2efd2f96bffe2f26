package dev.tufa.adapter.notice;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.samskivert.mustache.Escapers;
import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.MustacheException;
import dev.tufa.streaming.error.TufaException;
import java.io.StringWriter;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A Mustache template over a fixed set of names, which match in any letter case. A value is only
 * ever written through a {@link Spelling}, whichever kind of tag names it, and is never read as a
 * template. Thread-safe.
 */
public final class Template {
  private static final int MOST_CHARS = 10_000;
  private static final Mustache.Compiler COMPILER =
      Mustache.compiler().withEscaper(Escapers.NONE).withCollector(new Cells());

  private final com.samskivert.mustache.Template compiled;

  /** Writes a value so that it stays a value in the text around it. */
  public interface Spelling {
    /** A value that is absent is a {@link MissingNode}. */
    String of(JsonNode value, CharSequence textBefore);
  }

  /** {@code invalid} makes the error from what the text must be. */
  public Template(String text, Collection<String> names, Function<String, TufaException> invalid) {
    if (text.isBlank() || text.length() > MOST_CHARS) {
      throw invalid.apply("a text of 1 to " + MOST_CHARS + " characters");
    }
    try {
      compiled = COMPILER.compile(text);
    } catch (MustacheException | IndexOutOfBoundsException e) {
      throw invalid.apply("a Mustache template (" + e.getMessage() + ")");
    }
    compiled.visit(new NameCheck(names, invalid));
  }

  /** A value's own text, for a {@link Spelling} to escape. It is empty for NULL. */
  public static String plain(JsonNode value) {
    return value.isNull() ? "" : value.isContainerNode() ? value.toString() : value.asText();
  }

  /** {@code values} has the names in lower case. */
  public String fill(Map<String, JsonNode> values, Spelling spelling) {
    StringWriter out = new StringWriter();
    compiled.execute(new Cell(MissingNode.getInstance(), values, spelling, out), out);
    return out.toString();
  }

  /** A value, from which all the others can be reached, so that a section hides none. */
  private record Cell(
      JsonNode value, Map<String, JsonNode> values, Spelling spelling, StringWriter out) {
    Cell named(String name) {
      JsonNode found =
          values.getOrDefault(name.toLowerCase(Locale.ROOT), MissingNode.getInstance());
      return new Cell(found, values, spelling, out);
    }

    boolean opensSection() {
      return !value.isMissingNode()
          && !value.isNull()
          && !(value.isBoolean() && !value.asBoolean());
    }

    @Override
    public String toString() {
      return spelling.of(value, out.getBuffer());
    }
  }

  /** Replaces the library's look-up by reflection. */
  private static final class Cells implements Mustache.Collector {
    @Override
    public @Nullable Iterator<?> toIterator(Object cell) {
      return ((Cell) cell).opensSection() ? null : Collections.emptyIterator();
    }

    @Override
    public Mustache.VariableFetcher createFetcher(Object context, String name) {
      return (cell, wanted) -> ((Cell) cell).named(wanted);
    }

    @Override
    public <K, V> Map<K, V> createFetcherCache() {
      return new ConcurrentHashMap<>();
    }
  }

  private static final class NameCheck implements Mustache.Visitor {
    private final Collection<String> names;
    private final Function<String, TufaException> invalid;

    NameCheck(Collection<String> names, Function<String, TufaException> invalid) {
      this.names = names;
      this.invalid = invalid;
    }

    @Override
    public void visitText(String text) {
      if (text.contains("{{")) {
        throw invalid.apply("a Mustache template (a {{ is never closed)");
      }
    }

    @Override
    public void visitVariable(String name) {
      visitSection(name);
    }

    @Override
    public boolean visitSection(String name) {
      if (names.stream().noneMatch(name::equalsIgnoreCase)) {
        throw unknown(name);
      }
      return true;
    }

    @Override
    public boolean visitInvertedSection(String name) {
      return visitSection(name);
    }

    @Override
    public boolean visitInclude(String name) {
      throw unknown(">" + name);
    }

    @Override
    public boolean visitParent(String name) {
      throw unknown("<" + name);
    }

    @Override
    public boolean visitBlock(String name) {
      throw unknown("$" + name);
    }

    private TufaException unknown(String name) {
      return invalid.apply(
          "a template of known names, and {{%s}} is none. The names are: %s"
              .formatted(name, String.join(", ", names)));
    }
  }
}
