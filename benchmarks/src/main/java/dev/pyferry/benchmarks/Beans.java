package dev.pyferry.benchmarks;

import dev.pyferry.benchmarks.TypedRunner.Buyer;
import dev.pyferry.benchmarks.TypedRunner.Destination;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@link TypedRunner}'s order, its lines and its parcel, as JavaBeans in place of records. */
final class Beans {
    private Beans() {}

    public static final class Line {
        private String item = "";
        private long count;

        public String getItem() {
            return item;
        }

        public void setItem(String item) {
            this.item = item;
        }

        public long getCount() {
            return count;
        }

        public void setCount(long count) {
            this.count = count;
        }
    }

    public static final class Order {
        private long id;
        private @Nullable Buyer buyer;
        private List<Line> lines = List.of();

        public long getId() {
            return id;
        }

        public void setId(long id) {
            this.id = id;
        }

        public @Nullable Buyer getBuyer() {
            return buyer;
        }

        public void setBuyer(@Nullable Buyer buyer) {
            this.buyer = buyer;
        }

        public List<Line> getLines() {
            return lines;
        }

        public void setLines(List<Line> lines) {
            this.lines = lines;
        }
    }

    public static final class Parcel {
        private @Nullable Destination to;
        private List<String> items = List.of();

        public @Nullable Destination getTo() {
            return to;
        }

        public void setTo(@Nullable Destination to) {
            this.to = to;
        }

        public List<String> getItems() {
            return items;
        }

        public void setItems(List<String> items) {
            this.items = items;
        }
    }
}
