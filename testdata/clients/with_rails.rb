# Migrates with Active Record, dumps and loads schema.rb, loads fixtures, uses the models, and migrates back.
require "active_record"
require "active_record/fixtures"

def expect(got, want) = got == want || raise("got #{got.inspect}, want #{want.inspect}")

def refused(error)
  yield
  raise "no #{error}"
rescue error
end

def elsewhere(&block) = Thread.new { ActiveRecord::Base.connection_pool.with_connection(&block) }.value
def schema = ActiveRecord::SchemaDumper.dump(ActiveRecord::Base.connection, StringIO.new).string

ActiveRecord::Base.establish_connection(ENV.fetch("DATABASE_URL"))
ActiveRecord::Migration.verbose = false
db = ActiveRecord::Base.connection
migrations = ActiveRecord::MigrationContext.new("#{__dir__}/rails/migrate", db.schema_migration)
migrations.migrate
migrations.rollback(2)
migrations.migrate

dumped = schema
expect dumped, File.read("#{__dir__}/rails/schema.rb") # as it is dumped from PostgreSQL
load "#{__dir__}/rails/schema.rb"
expect schema, dumped

class Author < ActiveRecord::Base
  has_many :books
end

class Book < ActiveRecord::Base
  attribute :reading_time, :interval
  belongs_to :author, counter_cache: true
  has_many :reviews, as: :subject, dependent: :destroy
  has_and_belongs_to_many :shelves
  enum status: %i[draft published]
  validates :isbn, uniqueness: { case_sensitive: false }, allow_nil: true
end

class Review < ActiveRecord::Base
  belongs_to :subject, polymorphic: true
end

class Shelf < ActiveRecord::Base; end

ActiveRecord::FixtureSet.create_fixtures("#{__dir__}/rails/fixtures", %w[authors books shelves])
ada = Author.find_by!(email: "ADA@example.org")
expect ada.books.first.shelves.pluck(:label), ["Front"]

# Types
ada.update!(links: { "home" => "a b", "none" => nil }, last_address: "10.0.0.1")
expect [ada.reload.links, ada.last_address], [{ "home" => "a b", "none" => nil }, IPAddr.new("10.0.0.1")]
values = { details: { "pages" => 12 }, on_sale: Date.new(2024, 1, 1)...Date.new(2024, 2, 1), reading_time: 90.minutes, cover: "\x00\xff".b }
book = ada.books.create!(title: "Sketch", isbn: "2", **values)
expect book.reload.slice(*values.keys).symbolize_keys, values
review = book.reviews.create!(body: "Good", flags: "0101", reward: 2.5, place: [1, 2], device: "08:00:2b:01:02:03", words: "good").reload
expect [review.id.size, review.flags, review.reward, review.place.y, review.words], [36, "0101", 2.5, 2, "'good'"]

# Queries
book.published!
expect Book.group(:status).count, { "draft" => 1, "published" => 1 }
expect Book.where("tags @> ARRAY[?]::varchar[]", "maths").or(Book.where("details ->> 'pages' = ?", "12")).order(:title).pluck(:title), %w[Notes Sketch]
expect Author.eager_load(:books).where(books: { status: :published }).order("books.title").limit(1).map(&:books_count), [2]
expect Book.where.missing(:reviews).where(Book.arel_table[:title].matches("%OTE%")).sum(:price), 9.5
expect Book.find_each(batch_size: 1).map(&:title), %w[Notes Sketch]
expect Book.where(id: book.id).explain.include?("books"), true

# Writes
expect Book.insert_all([{ title: "Again", isbn: "1" }, { title: "Third", isbn: "3" }], returning: %w[title]).rows, [["Third"]]
Book.upsert_all([{ title: "Third, revised", isbn: "3" }, { title: "Fourth", isbn: "4" }], unique_by: :isbn)
expect Book.where(isbn: "3".."4").order(:isbn).pluck(:title), ["Third, revised", "Fourth"]
expect Book.joins(:author).where(authors: { name: "Ada" }).update_all("price = price * 2"), 2
expect Author.create_or_find_by!(email: "ada@EXAMPLE.org"), ada
refused(ActiveRecord::RecordInvalid) { Book.create!(title: "Twin", isbn: "1") }
refused(ActiveRecord::InvalidForeignKey) { book.reload.update_column(:author_id, 0) }
refused(ActiveRecord::NotNullViolation) { Book.create! }
refused(ActiveRecord::ValueTooLong) { Author.create!(email: "long", name: "x" * 41) }
Book.transaction(isolation: :serializable) do
  Shelf.create!(label: "Kept")
  Book.transaction(requires_new: true) { Shelf.delete_all && raise(ActiveRecord::Rollback) }
end
expect Shelf.count, 2

# Locks
stale = Book.find(book.id)
book.reload.update!(title: "Sketches")
refused(ActiveRecord::StaleObjectError) { stale.update!(title: "Lost") }
book.with_lock do
  elsewhere { refused(ActiveRecord::LockWaitTimeout) { Book.lock("FOR UPDATE NOWAIT").find(book.id) } }
  expect elsewhere { Book.lock("FOR UPDATE SKIP LOCKED").ids.size }, 3
end
expect [db.get_advisory_lock(7), elsewhere { _1.get_advisory_lock(7) }, db.release_advisory_lock(7)], [true, false, true]

# A prepared statement outlives a change to its table, and a connection its reset.
db.add_column :shelves, :width, :integer
expect Shelf.find_by(label: "Kept").label, "Kept"
db.reset!
expect [db.encoding, db.pk_and_sequence_for("books").last.to_s, db.views], ["UTF8", "public.books_id_seq", []]
book.destroy!
expect [Review.count, ada.books.count], [0, 1]
db.truncate_tables(*db.tables)
migrations.migrate(0)
expect db.tables.sort, %w[ar_internal_metadata schema_migrations]
