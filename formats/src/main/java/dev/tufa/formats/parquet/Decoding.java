package dev.tufa.formats.parquet;

import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.jspecify.annotations.Nullable;

/** Turns what the library decodes of a field into stored values. */
final class Decoding {
  private Decoding() {}

  /** Takes values that are not NULL. */
  interface Sink {
    void set(Object value);

    default void setLong(long value) {
      set(value);
    }

    default void setDouble(double value) {
      set(value);
    }
  }

  /** Fails with the name of a type that Tufa lacks. */
  static DataType typeOf(Field field) {
    if (field.isLeaf()) {
      return Meaning.of(field.element()).type();
    } else if (field.isList()) {
      return DataType.arrayOf(typeOf(field.item()));
    } else if (field.children().stream().anyMatch(Field::isRepeated)) {
      throw Meaning.lacking("MAP");
    } else if (field.element().isSetLogicalType()) {
      throw Meaning.lacking(String.valueOf(field.element().logicalType.getSetField()));
    }
    return DataType.rowOf(
        field.children().stream().map(child -> new Column(child.name(), typeOf(child))).toList());
  }

  static Converter of(Field field, Sink sink) {
    if (field.isLeaf()) {
      return new Leaf(Meaning.of(field.element()), sink);
    }
    return field.isList() ? new Items(field, sink) : new Members(field.children(), sink::set);
  }

  /** Gives a list of the fields' values. */
  static final class Members extends GroupConverter {
    private final List<Converter> converters;
    private final Consumer<List<@Nullable Object>> sink;
    private @Nullable Object[] values = {};

    Members(List<Field> fields, Consumer<List<@Nullable Object>> sink) {
      this.sink = sink;
      converters =
          IntStream.range(0, fields.size())
              .mapToObj(i -> of(fields.get(i), value -> values[i] = value))
              .toList();
    }

    @Override
    public Converter getConverter(int index) {
      return converters.get(index);
    }

    @Override
    public void start() {
      values = new Object[converters.size()];
    }

    @Override
    public void end() {
      sink.accept(Arrays.asList(values));
    }
  }

  private static final class Items extends GroupConverter {
    private final Converter repeated;
    private final Sink sink;
    private List<@Nullable Object> items = List.of();

    Items(Field list, Sink sink) {
      this.sink = sink;
      Field item = list.item();
      repeated =
          item.isRepeated()
              ? of(item, value -> items.add(value))
              : new Members(List.of(item), one -> items.add(one.get(0)));
    }

    @Override
    public Converter getConverter(int index) {
      return repeated;
    }

    @Override
    public void start() {
      items = new ArrayList<>();
    }

    @Override
    public void end() {
      sink.set(items);
    }
  }

  private static final class Leaf extends PrimitiveConverter {
    private final Meaning meaning;
    private final Sink sink;
    private Object[] dictionary = {};

    Leaf(Meaning meaning, Sink sink) {
      this.meaning = meaning;
      this.sink = sink;
    }

    @Override
    public boolean hasDictionarySupport() {
      return meaning instanceof Meaning.Bytes;
    }

    @Override
    public void setDictionary(Dictionary values) {
      dictionary =
          IntStream.rangeClosed(0, values.getMaxId())
              .mapToObj(id -> stored(values.decodeToBinary(id)))
              .toArray();
    }

    @Override
    public void addValueFromDictionary(int id) {
      sink.set(dictionary[id]);
    }

    @Override
    public void addBinary(Binary value) {
      sink.set(stored(value));
    }

    private Object stored(Binary value) {
      return ((Meaning.Bytes) meaning).stored().apply(value);
    }

    @Override
    public void addBoolean(boolean value) {
      addLong(value ? 1 : 0);
    }

    @Override
    public void addInt(int value) {
      addLong(value);
    }

    @Override
    public void addLong(long value) {
      if (meaning instanceof Meaning.Whole whole) {
        sink.setLong(whole.stored().applyAsLong(value));
      } else {
        sink.set(((Meaning.Scaled) meaning).stored().apply(value));
      }
    }

    @Override
    public void addFloat(float value) {
      sink.setDouble(value);
    }

    @Override
    public void addDouble(double value) {
      sink.setDouble(value);
    }
  }
}
