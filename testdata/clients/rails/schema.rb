# This file is auto-generated from the current state of the database. Instead
# of editing this file, please use the migrations feature of Active Record to
# incrementally modify your database, and then regenerate this schema definition.
#
# This file is the source Rails uses to define your schema when running `bin/rails
# db:schema:load`. When creating a new database, `bin/rails db:schema:load` tends to
# be faster and is potentially less error prone than running all of your
# migrations from scratch. Old migrations may fail to apply correctly if those
# migrations use external dependencies or application code.
#
# It's strongly recommended that you check this file into your version control system.

ActiveRecord::Schema.define(version: 3) do

  # These are extensions that must be enabled in order to support this database
  enable_extension "citext"
  enable_extension "hstore"
  enable_extension "pg_trgm"
  enable_extension "pgcrypto"
  enable_extension "plpgsql"

  create_table "authors", comment: "Those who write", force: :cascade do |t|
    t.citext "email", null: false
    t.string "name", limit: 40, comment: "As printed"
    t.integer "books_count", default: 0, null: false
    t.hstore "links", default: {}
    t.inet "last_address"
    t.datetime "created_at", precision: 6, default: -> { "CURRENT_TIMESTAMP" }, null: false
    t.datetime "updated_at", precision: 6, default: -> { "CURRENT_TIMESTAMP" }, null: false
    t.index ["email"], name: "index_authors_on_email", unique: true
  end

  create_table "books", force: :cascade do |t|
    t.bigint "author_id"
    t.string "title", null: false
    t.string "isbn"
    t.integer "status", limit: 2, default: 0
    t.decimal "price", precision: 8, scale: 2, default: "9.5"
    t.string "tags", default: [], array: true
    t.jsonb "details", default: {}
    t.daterange "on_sale"
    t.interval "reading_time"
    t.binary "cover"
    t.integer "lock_version", default: 0
    t.index "lower((title)::text)", name: "by_title"
    t.index ["author_id"], name: "index_books_on_author_id"
    t.index ["isbn"], name: "index_books_on_isbn", unique: true, where: "(isbn IS NOT NULL)"
    t.index ["price", "title"], name: "index_books_on_price_and_title", order: { price: "DESC NULLS LAST" }, comment: "For the price list"
    t.index ["tags"], name: "index_books_on_tags", using: :gin
    t.index ["title"], name: "index_books_on_title", opclass: :gin_trgm_ops, using: :gin
    t.check_constraint "price >= (0)::numeric", name: "priced"
  end

  create_table "books_shelves", id: false, force: :cascade do |t|
    t.bigint "book_id", null: false
    t.bigint "shelf_id", null: false
    t.index ["book_id", "shelf_id"], name: "index_books_shelves_on_book_id_and_shelf_id", unique: true
  end

  create_table "manuscripts", force: :cascade do |t|
    t.integer "length", default: 1, null: false, comment: "In pages"
    t.boolean "final", default: false
    t.time "due_at", precision: 3
    t.bigint "author_id"
    t.index ["author_id"], name: "by_author"
    t.index ["length"], name: "index_manuscripts_on_length"
  end

  create_table "reviews", id: :uuid, default: -> { "gen_random_uuid()" }, force: :cascade do |t|
    t.string "subject_type"
    t.bigint "subject_id"
    t.text "body"
    t.bit "flags", limit: 4
    t.money "reward", scale: 2
    t.point "place"
    t.macaddr "device"
    t.tsvector "words"
    t.index ["subject_type", "subject_id"], name: "index_reviews_on_subject"
  end

  create_table "shelves", force: :cascade do |t|
    t.string "label"
  end

  add_foreign_key "books", "authors", on_delete: :cascade
  add_foreign_key "manuscripts", "authors"
end
